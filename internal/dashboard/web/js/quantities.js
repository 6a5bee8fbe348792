// Sorts a result's rows by what they measure.

import { parameter } from "format";

// Fewer elements than this are a tuple, and are shown one by one.
const shortestArray = 5;

// sweptNames lists the parameters that differ between rows.
export function sweptNames(rows) {
  const names = Object.keys(rows[0]?.params ?? {});
  return names.filter((name) => rows.some((row) => parameter(row.params[name]) !== parameter(rows[0].params[name])));
}

export const settings = (row, names) => names.map((name) => `${name} = ${parameter(row.params[name])}`).join(", ");

// quantitiesOf returns each output as { name, rows, isArray }, with the elements of an array together.
export function quantitiesOf(rows) {
  const arrayOf = (row) => row.output.match(/^(.*)\[\d+\]$/s)?.[1];
  const arrays = groupBy(rows.filter(arrayOf), arrayOf);
  for (const [name, elements] of arrays) if (new Set(elements.map((row) => row.output)).size < shortestArray) arrays.delete(name);
  return [...groupBy(rows, (row) => (arrays.has(arrayOf(row)) ? arrayOf(row) : row.output))]
    .map(([name, rows]) => ({ name, rows, isArray: rows[0].output !== name }));
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}
