// CSV that Excel opens rightly, and in which text stays text.

// What Excel would run as a formula, or turn into a date or another number.
const NOT_LEFT_AS_TEXT = /^\s*([=+\-@＝＋－＠].*|(0\d+|\d{12,}|\d+([-/:Ee]\d+)+)\s*)$/s;

/** @param {unknown} value */
function cell(value) {
  if (typeof value === "number") return `${Number(value.toFixed(4))}`;
  const text = `${value ?? ""}`;
  return `"${NOT_LEFT_AS_TEXT.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** One table, with every column that any row has. @param {Record<string, unknown>[]} rows @param {string} name */
export function csvFile(rows, name) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  // Without the mark, Excel reads the file in the system's code page and garbles Chinese.
  return new File(["\ufeff", ...lines.map((line) => `${line.map(cell).join(",")}\r\n`)], name, { type: "text/csv" });
}
