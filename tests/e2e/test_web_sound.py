"""Sound in Chromium, judged by the samples that its audio thread renders. It needs no audio device for that."""

import numpy
import pytest

from harness import wait_until
from playback import CLICKS, LENGTHENING_DELAY, click, ffmpeg, has_gap, is_regular

# This connects a worklet beside the destination. The worklet reports the time of each loud sample after a silence.
LISTEN = """
    window.onsets = [];
    const worklet = `registerProcessor("listener", class extends AudioWorkletProcessor {
      lastLoud = -1;
      process([[samples = []]]) {
        samples.forEach((sample, i) => {
          if (Math.abs(sample) < 0.05) return;
          const time = (currentFrame + i) / sampleRate;
          if (time - this.lastLoud > 0.1) this.port.postMessage(time);
          this.lastLoud = time;
        });
        return true;
      }
    })`;
    window.AudioContext = class extends AudioContext {
      constructor() {
        super();
        const output = new GainNode(this);
        output.connect(this.destination);
        Object.defineProperty(this, "destination", { value: output });
        this.audioWorklet.addModule(URL.createObjectURL(new Blob([worklet], { type: "text/javascript" }))).then(() => {
          const listener = output.connect(new AudioWorkletNode(this, "listener", { numberOfOutputs: 0 }));
          listener.port.onmessage = ({ data }) => onsets.push(data);
        });
      }
    };"""


def read(tab, expression):
    """Playwright's own `evaluate` counts as a gesture, which would allow sound."""
    return tab.devtools("Runtime.evaluate", {"expression": expression, "returnByValue": True})["result"]["value"]


def asks_for_a_tap(tab):
    return "Tap for sound" in read(tab, "document.body.innerText")


def wait_for_onsets(tab, condition):
    wait_until(lambda: condition(numpy.array(read(tab, "onsets"))), lambda: f"other onsets than {read(tab, 'onsets')}")


@pytest.fixture
def listen(tmp_path, serve, visit):
    """listen(scene) opens the scene as the screen "hall", and taps once the page has asked for that."""
    click(tmp_path / "click.wav")

    def open_and_tap(scene):
        tab = visit(f"{serve(scene).url}?screen=hall", script=LISTEN, bypassCSP=True)
        wait_until(lambda: asks_for_a_tap(tab), "the notice")
        assert read(tab, "onsets") == []
        tab.click("body")
        wait_until(lambda: not asks_for_a_tap(tab), "the notice to go")
        return tab
    return open_and_tap


def test_cues_start_after_a_tap_and_keep_their_beat(listen):
    wait_for_onsets(listen(CLICKS + 'sc.screen("hall", {})'), is_regular)


def test_a_new_audio_delay_moves_the_next_cue(listen):
    wait_for_onsets(listen(CLICKS + LENGTHENING_DELAY), lambda onsets: has_gap(onsets, 0.54))


def test_a_new_audio_delay_moves_a_sound_that_is_playing(listen, tmp_path):
    ffmpeg("-i", tmp_path / "click.wav", "-af", "adelay=200,apad=whole_dur=0.5", tmp_path / "beat.wav")
    tab = listen("""local sc = require "scenecast"
        sc.stage:add(sc.sound { file = "beat.wav", loop = true })""" + LENGTHENING_DELAY)
    wait_for_onsets(tab, lambda onsets: has_gap(onsets, 0.5) and has_gap(onsets, 0.54))


def test_the_player_is_fetched_again_after_a_failed_download(tmp_path, serve, visit):
    click(tmp_path / "click.wav")
    server = serve(CLICKS)
    tab = visit(f"{server.url}licenses.txt")
    tab.devtools("Network.enable")
    tab.devtools("Network.setBlockedURLs", {"urls": ["*/player-*"]})
    tab.goto(server.url)
    wait_until(lambda: any("/player-" in url for url in tab.log()["urls"]), "a request for the player")
    tab.devtools("Network.setBlockedURLs", {"urls": []})
    wait_until(lambda: any(url.endswith(".wav") for url in tab.log()["urls"]), "a request for the sound")
