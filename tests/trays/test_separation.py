import numpy as np
import pytest
from skimage.draw import ellipse

from cutlens_trays.detection import find_cores
from cutlens_trays.separation import divide_clump


def clump_of(*kernels):
    clump = np.zeros((200, 200), bool)
    for row, column, half_width, half_length, turn in kernels:
        clump[ellipse(row, column, half_width, half_length, clump.shape, turn)] = True
    return clump


@pytest.mark.parametrize("seed", range(20))
def test_one_kernel_of_any_size_and_slant_stays_whole(seed):
    half_width, aspect, turn = np.random.default_rng(seed).uniform((4, 1, 0), (18, 5, np.pi))
    clump = clump_of((100, 100, half_width, half_width * aspect, turn))
    assert len(divide_clump(clump, 7, 300)) == 1


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("side_by_side", [False, True])
def test_two_that_touch_are_divided_and_no_pixel_is_lost(seed, side_by_side):
    half_length, turn = np.random.default_rng(seed).uniform((10, 0), (24, np.pi))
    along, across = np.array([(-np.sin(turn), np.cos(turn)), (np.cos(turn), np.sin(turn))])
    second = 100 + (13 * across if side_by_side else (2 * half_length - 2) * along)
    clump = clump_of((100, 100, 7, half_length, turn), (*second, 7, half_length, turn))
    pieces = divide_clump(clump, 7, clump.sum() / 2)
    assert [piece.sum() / clump.sum() for piece in pieces] == pytest.approx([0.5, 0.5], abs=0.1)
    assert (sum(pieces) == clump).all()


@pytest.mark.parametrize(
    ("across", "count"),
    [
        ([-3, 4, 0.3, 4, -3], 2),
        ([-3, 4, 1.2, 4, -3], 2),
        ([-3, 1.2, 0.3, 4, -3], 2),
        ([-3, 4, 3, 4, -3], 1),
        ([-3, 0.3, 4, 0.3, -3], 1),
        ([0.3, -3, 4, 0.3, 4], 3),
        ([-3, -3, -3], 0),
    ],
)
def test_large_cores_that_run_together_faintly_are_told_apart(across, count):
    usual = [-3, 4] * 3
    cores = find_cores(np.tile(np.float32(across + usual), (6, 1)))
    assert set(cores.flat) == set(range(1 + count + 3))


def test_a_core_of_the_usual_size_stays_whole_and_there_may_be_none():
    creased = np.tile(np.float32([4, 0.3, 4, -3] * 3), (6, 1))
    assert find_cores(creased).max() == 3 and not find_cores(-abs(creased)).any()
