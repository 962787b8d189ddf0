// Loaded by the pages that include bench/_scan_field.html.
import "./focus.js";
import "./scale.js";
import "./submit.js";
