// The colours in which pages object and warn.

// A colour may be written in any space, such as oklch(), so it is painted and then looked at.
const paints = new Map();
function painted(colour) {
  if (!paints.has(colour)) {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    paints.set(colour, canvas.getImageData(0, 0, 1, 1).data);
  }
  return paints.get(colour);
}

export function isRed(colour) {
  const [red, green, blue, alpha] = painted(colour);
  return alpha > 76 && red > 125 && green < red * 0.45 && blue < red * 0.5;
}

export function isAmber(colour) {
  const [red, green, blue, alpha] = painted(colour);
  return alpha > 76 && red > 200 && green > red * 0.45 && green < red && blue < green - 30;
}

// As a hint is, beside a value.
export const isPale = (colour) =>
  painted(colour)
    .slice(0, 3)
    .every((part) => part > 140);
