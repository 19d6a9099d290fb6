// The options of a `<select>`: which one a text means, and which are chosen.

import { standInFor } from "./choices.js";
import { textOf, tidy } from "./elements.js";
import { likeness, MAINLY, NEARLY, PARTLY } from "./words.js";

const withGroup = ({ parentElement: group, label }) =>
  group.matches("optgroup") ? tidy(`${group.label}: ${label}`) : "";
// The dashes that set an option in under another.
const INDENT = /^[-–—»·.|└├─\s]+\s(?=\p{L})/u;

function gradeOfOption(option, wanted) {
  const label = tidy(option.label);
  const isCalledSo = [withGroup(option), label.replace(INDENT, "")].some(
    (name) => likeness(name, wanted) > PARTLY,
  );
  return Math.max(
    likeness(label, wanted),
    isCalledSo ? NEARLY : 0,
    option.value === wanted ? MAINLY : 0,
  );
}

export const optionsOf = (select) =>
  [...select.options].map((it) => ({
    label: tidy(it.label),
    value: it.value,
    in_group: withGroup(it),
    disabled: it.disabled,
  }));

export function choose(select, wanted) {
  const options = [...select.options];
  const grades = options.map((it) => gradeOfOption(it, wanted));
  const best = Math.max(0, ...grades.filter((_, at) => !options[at].disabled));
  // An option that is switched off may be the one that is meant.
  const isOutdone = options.some((it, at) => it.disabled && it.value && grades[at] >= best);
  if (!best || (best <= PARTLY && isOutdone)) return [];
  // 30 may be the code of "Net 60", and a part of "Net 30".
  const isOnlyCode = (it, at) => grades[at] === MAINLY && !likeness(tidy(it.label), wanted);
  const isNumber = /^\d+$/.test(wanted) && best === MAINLY && options.some(isOnlyCode);
  const fits = (it) => grades[it.index] === best || (isNumber && grades[it.index] === PARTLY);
  return options.filter((it) => !it.disabled && fits(it)).map((it) => it.index);
}

export const chosenIn = (select) => [...select.selectedOptions].map((option) => tidy(option.label));

export function hasChosen(select, wanted) {
  const chosen = [...select.selectedOptions].map((option) => option.index);
  // A widget that fetches its options may give the `<select>` their values with no names.
  const isNameless = [...select.selectedOptions].every((option) => option.value && !option.label);
  const isChosen = (text) =>
    isNameless
      ? select.nextElementSibling && likeness(textOf(select.nextElementSibling), text)
      : choose(select, text).some((index) => chosen.includes(index));
  const mayHaveMore = select.multiple && standInFor(select);
  return (mayHaveMore || chosen.length === wanted.length) && wanted.every(isChosen);
}

// A widget adds each choice to those that it has.
export const keptChoices = (select) =>
  select.multiple ? [...select.selectedOptions].map((option) => option.index) : [];

export function hasOnlyAdded(select, wanted, kept) {
  const isNew = (text) => !choose(select, text).some((index) => kept.includes(index));
  const count = kept.length + wanted.filter(isNew).length;
  return hasChosen(select, wanted) && select.selectedOptions.length === count;
}
