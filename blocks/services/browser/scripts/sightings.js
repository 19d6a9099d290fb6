// Words that stand on a page, and still are no sign of what they say.

import { nameOf, textOf } from "./elements.js";
import { isFoldedAway, isInShutDrawer } from "./layers.js";
import { boxOf } from "./layout.js";
import { anyOf } from "./wordings.js";
import { fold } from "./words.js";

const DENIED_BEFORE = anyOf([
  /(\b(not|never|nicht|pas|non|niet)|n't) ((yet|fully|successfully|été|stato) )*$/,
  /\b(partially|partly|teilweise|mark as|set to) $|\b(un|non)-$/,
  /\b(no (results?|match\w*|\w+ found)|nothing (was )?found) (for|matching):? ["“']?$/,
]);
// "Could not be saved" denies "saved", while "cannot be empty" is the message that "empty" means.
const YET_TO_BE = /(\b(not|cannot|never|to|will|must|should)|n't) (yet )?(be|been) $/;
const DEED = /^(\w+ed|paid|sent|done)\b/i;
const DENIED_AFTER = /^["”']? ((was |is )?not found|does not exist|could not be found)/;
const MINUS = /(^|\s)[-−]$/;

// Like "Saved" in "Not saved", or "120.00" in "-120.00".
function isDenied(text, wanted) {
  const parts = fold(text).split(fold(wanted));
  const isDeniedAt = (before, at) =>
    DENIED_BEFORE.test(before) ||
    (DEED.test(wanted) && YET_TO_BE.test(before)) ||
    DENIED_AFTER.test(parts[at + 1]) ||
    (/^\d/.test(wanted) && MINUS.test(before));
  return parts.length > 1 && parts.slice(0, -1).every(isDeniedAt);
}

// Many pages keep their "Saved" ready, faded out or off the screen. What is further down may only
// fade in when it is scrolled to.
function isKeptAway(element) {
  const { top, bottom } = boxOf(element);
  const isFaded = !element.checkVisibility({ opacityProperty: true }) && !element.matches("input");
  const isOnScreen = bottom > 0 && top < innerHeight;
  return (isFaded && isOnScreen) || isInShutDrawer(element) || isFoldedAway(element);
}

export const isNoSighting = (element, wanted) =>
  isKeptAway(element) || isDenied(textOf(element) || nameOf(element), wanted);
