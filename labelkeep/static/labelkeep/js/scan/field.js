// The scan form and its one field.
import { byId } from "../dom.js";

export const form = byId("scan");
export const field = form.elements.code;
export const focusField = () => field.focus({ preventScroll: true });
