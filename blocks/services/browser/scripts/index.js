// What Python can call in every frame.

export * from "./actions.js";
export * from "./calendars.js";
export * from "./captioned-values.js";
export * from "./captions.js";
export * from "./choices.js";
export * from "./drafts.js";
export * from "./drawn-switches.js";
export * from "./elements.js";
export * from "./embeds.js";
export * from "./facts.js";
export * from "./field-groups.js";
export * from "./find.js";
export * from "./messages.js";
export * from "./misses.js";
export * from "./nearby-text.js";
export * from "./other-names.js";
export * from "./outline.js";
export * from "./pickers.js";
export * from "./reading.js";
export * from "./recorder.js";
export * from "./reuse.js";
export * from "./rows.js";
export * from "./sign-in.js";
export * from "./stillness.js";
export * from "./values.js";
