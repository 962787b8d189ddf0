// Loaded by the package form, which also registers without it.
import "./address-book.js";
import "./boxes.js";
import "./customs.js";
import "./offered.js";
import "./panels.js";
import "./parcel.js";
import "./paste-address.js";
import "./rates.js";
import "./shortcuts.js";
