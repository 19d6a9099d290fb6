// crypto.randomUUID needs HTTPS, and not every server has it.
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
