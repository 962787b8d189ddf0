// Loaded by every page. Pages work without it: it adds the print dialog, shortcuts and live updates.
import "./countdown.js";
import "./kept-input.js";
import "./offline.js";
import "./order-detail.js";
import "./polling.js";
import "./printing/automatic.js";
import "./printing/buttons.js";
import "./printing/place.js";
import "./printing/question.js";
import "./printing/scanned.js";
import "./scan-guard.js";
import "./select-all.js";
import "./shortcuts.js";
import "./submit-feedback.js";
import "./upload.js";
