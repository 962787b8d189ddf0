// The Orders list. It works without these: they add the side panel, the keys, and a selection that outlasts the page.
import "./keys.js";
import "./menus.js";
import "./panel.js";
import "./selection.js";
