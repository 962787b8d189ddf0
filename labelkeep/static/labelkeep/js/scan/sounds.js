// The sounds of a scan's result. They differ in rhythm as well as pitch, to be told apart in a noisy room.
// Each is a waveform, and then its notes as [hertz, seconds].
const SOUNDS = {
  good: ["sine", [880, 0.07], [1320, 0.12]],
  next: ["sine", [1046, 0.06]],
  wait: ["triangle", [587, 0.16], [587, 0.16], [587, 0.16]],
  bad: ["sawtooth", [196, 0.25], [147, 0.5]],
};
let audio;

export function play(name) {
  if (!SOUNDS[name]) return;
  audio ??= new AudioContext();
  const [type, ...notes] = SOUNDS[name];
  const volume = new GainNode(audio, { gain: 0.25 });
  volume.connect(audio.destination);
  let startAt = audio.currentTime;
  for (const [frequency, seconds] of notes) {
    const note = new OscillatorNode(audio, { type, frequency });
    note.connect(volume);
    note.start(startAt);
    note.stop(startAt + seconds);
    startAt += seconds + 0.04;
  }
}
