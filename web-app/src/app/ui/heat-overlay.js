// A photo, tinted cyan where the model found its answer, as `predict --explain` does.

const MOST_OPAQUE = 0.65;

/** @param {HTMLCanvasElement} canvas @param {Blob | undefined} photo @param {HeatMap | null | undefined} heat */
export async function drawPhoto(canvas, photo, heat) {
  const bitmap = photo && (await createImageBitmap(photo).catch(() => null));
  canvas.hidden = !bitmap;
  if (!bitmap) return;
  const { width, height } = bitmap;
  const context = Object.assign(canvas, { width, height }).getContext("2d");
  context?.drawImage(bitmap, 0, 0);
  bitmap.close();
  if (!heat) return;
  const tints = Uint8ClampedArray.from(
    heat.shares.flatMap((share) => [0, 229, 255, 255 * MOST_OPAQUE * share * share]),
  );
  const cells = new OffscreenCanvas(heat.side, heat.side);
  cells.getContext("2d")?.putImageData(new ImageData(tints, heat.side), 0, 0);
  const side = heat.fit === "crop" ? Math.min(width, height) : Math.max(width, height);
  context?.drawImage(cells, (width - side) / 2, (height - side) / 2, side, side);
}
