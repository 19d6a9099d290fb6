// For `tsc --checkJs`.

// From the pages' classic scripts.
declare const Idiomorph: any;

// The checker cannot see the markup, so it cannot know which kind of element a selector finds.
interface ParentNode {
  querySelector(selectors: string): any;
  querySelectorAll(selectors: string): NodeListOf<any>;
}
interface Document {
  getElementById(id: string): any;
}
interface Element {
  closest(selectors: string): any;
}

// Nor which element an event came from. Ours are all elements, and their events are htmx's too.
interface EventTarget {
  closest(selectors: string): any;
  querySelector(selectors: string): any;
  toggleAttribute(name: string, force?: boolean): boolean;
  matches: any;
}
interface Event {
  detail: any;
}
