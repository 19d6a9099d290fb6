// What Python can call in every frame.

export * from "./actions.js";
export * from "./elements.js";
export * from "./find.js";
export * from "./outline.js";
export * from "./recorder.js";
export * from "./sign-in.js";
export * from "./tables.js";
