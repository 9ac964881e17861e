"""Groups from what the photos show, for when names and times don't tell."""

import math

import numpy as np
from numpy.typing import NDArray

_LEAST_CLUSTERS = 8
# Ward's method takes memory in the square of this.
_MOST_LINKED = 3000


def cluster_count(photos: int) -> int:
    """Too few only make the estimate cautious. Too many let one piece into two groups."""
    return max(_LEAST_CLUSTERS, round(0.75 * math.sqrt(photos)))


def cluster(features: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """Each row's cluster."""
    # Only such folders wait for scikit-learn to load.
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import StandardScaler, normalize

    rows = normalize(StandardScaler().fit_transform(features))
    linked = rows[:: math.ceil(len(rows) / _MOST_LINKED)]
    clusters = AgglomerativeClustering(count).fit_predict(linked)
    return KNeighborsClassifier(1).fit(linked, clusters).predict(rows)
