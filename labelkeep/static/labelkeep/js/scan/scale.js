// Reads a USB postal scale through WebHID, and sends its weight when the page asks for one.
// It follows the HID Point of Sale usage tables. No physical scale has been tried.
import { byId } from "../dom.js";
import { focusField } from "./field.js";

const SCALES_PAGE = 0x8d;
const DATA_REPORT = 3;
const STABLE = 4; // The other statuses are a fault, zero, motion, under zero, overload and the like.
const GRAMS_PER_UNIT = { 2: 1, 3: 1000, 11: 28.349523125, 12: 453.59237 };
const SETTLE_MS = 600; // A scale calls itself stable while a hand still rests on the box.

const status = byId("scale-status");
let scale;
let grams = null;
let isUsable = false; // The reading has settled, and no box has been given it.
let timer;

// The report holds a status, a unit, a signed power of ten, and the weight with its low byte first.
function gramsIn(data) {
  if (data.byteLength < 5 || data.getUint8(0) !== STABLE) return null;
  return Math.round(data.getUint16(3, true) * 10 ** data.getInt8(2) * GRAMS_PER_UNIT[data.getUint8(1)]) || null;
}

function sendIfWanted() {
  const form = byId("scale-form");
  if (!form || !isUsable) return;
  isUsable = false; // A box that is left on the scale must not lend its weight to the next order.
  form.elements.weight.value = `${grams} g`;
  form.requestSubmit();
}

function setReading(reading) {
  if (reading === grams) return;
  grams = reading;
  isUsable = false;
  clearTimeout(timer);
  if (!grams) return;
  timer = setTimeout(() => {
    isUsable = true;
    sendIfWanted();
  }, SETTLE_MS);
}

function show(state) {
  status.textContent = status.dataset[state];
  byId("connect-scale").hidden = state === "connected" || state === "unsupported";
}

const isScale = (device) => device.collections.some(({ usagePage }) => usagePage === SCALES_PAGE);

async function connect(devices) {
  const device = devices.find(isScale);
  if (!device || scale) return;
  try {
    if (!device.opened) await device.open();
  } catch {
    return show("failed");
  }
  scale = device;
  device.oninputreport = ({ reportId, data }) => reportId === DATA_REPORT && setReading(gramsIn(data));
  show("connected");
}

function listen() {
  show("none");
  navigator.hid.getDevices().then(connect);
  navigator.hid.addEventListener("connect", ({ device }) => connect([device]));
  navigator.hid.addEventListener("disconnect", ({ device }) => {
    if (device !== scale) return;
    scale = null;
    setReading(null);
    show("none");
  });
  byId("connect-scale").addEventListener("click", async () => {
    await connect(await navigator.hid.requestDevice({ filters: [{ usagePage: SCALES_PAGE }] }));
    focusField();
  });
  document.addEventListener("scanned", () => {
    // An item is scanned before it goes in the box, so the weight from before that scan is too low.
    if (byId("scale-form")?.hasAttribute("data-after-items")) {
      clearTimeout(timer);
      isUsable = false;
    }
    sendIfWanted();
  });
}

if (status && navigator.hid) listen();
else if (status) show("unsupported");
