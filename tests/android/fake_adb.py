"""Stands in for adb and one device. `scenario.json` in the current folder says how they behave."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

SCENARIO = json.loads(Path("scenario.json").read_text())
DEVICE = Path("device").resolve()
PROPERTIES = {
    "ro.build.version.sdk": "34",
    "ro.product.manufacturer": "Acme",
    "ro.product.model": "<One|Two>",
    "ro.product.cpu.abi": "arm64-v8a",
} | SCENARIO.get("properties", {})


def say(text):
    # Old devices, and adb on Windows, end lines with CRLF.
    sys.stdout.buffer.write(f"{text}\n".replace("\n", "\r\n").encode())


def devices():
    gone = Path("unplugged").exists()
    return {} if gone else SCENARIO.get("devices", {"R58M123": "device"})


def content_read(uri):
    fault = SCENARIO.get("fault")
    if fault == "hang":
        time.sleep(30)
    elif fault == "unplug":
        Path("unplugged").touch()
        sys.exit(255)
    elif fault == "crash":
        with Path("crash.log").open("a") as log:
            log.write(SCENARIO.get("log", ""))
        # `content` prints the exception, and still exits 0.
        say("Error while accessing provider:org.cutlens.app.bench\nandroid.os.DeadObjectException")
    elif "junit" in SCENARIO:
        inputs = {"CONTENT_URI": uri, "DEVICE_TMP": str(DEVICE / "data/local/tmp")}
        subprocess.run(SCENARIO["junit"], env=os.environ | inputs, check=True, capture_output=True)
        say(Path(SCENARIO["result_file"]).read_text())
    else:
        say(json.dumps({"run_id": uri.split("/")[-3]} | SCENARIO["result"]))


def shell(words):
    match words:
        case ["getprop", name]:
            say(PROPERTIES.get(name, ""))
        case ["dumpsys", "thermalservice"]:
            say("IsStatusOverride: false\nThermal Status: 1\nCached temperatures:")
        case ["am", "start", *_]:
            say(SCENARIO.get("start", "Starting: Intent { }\nStatus: ok\nComplete"))
        case ["content", "read", "--uri", uri]:
            content_read(uri)
        case ["rm", "-rf", path]:
            shutil.rmtree(DEVICE / path[1:], ignore_errors=True)
        case ["chmod", *_] | ["am", "force-stop", _] | ["pm", "uninstall", _]:
            pass
        case _:
            sys.exit(f"/system/bin/sh: {words[0]}: inaccessible or not found")


with Path("adb.log").open("a") as log:
    print(*sys.argv[1:], file=log)
match sys.argv[1:]:
    case ["devices"]:
        say("* daemon not running; starting now at tcp:5037\nList of devices attached")
        say("".join(f"{serial}\t{state}\n" for serial, state in devices().items()))
    case ["-s", serial, *_] if devices().get(serial) != "device":
        sys.exit(f"adb: device '{serial}' not found")
    case ["-s", _, "install", "-r", apk]:
        shutil.copy(apk, "installed.apk")
        say(SCENARIO.get("install", "Performing Streamed Install\nSuccess"))
    case ["-s", _, "push", source, target]:
        (DEVICE / target[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, DEVICE / target[1:])
    case ["-s", _, "logcat", "-c", "-b", "crash"]:
        Path("crash.log").write_text("")
    case ["-s", _, "logcat", "-d", "-b", "crash"]:
        say(Path("crash.log").read_text())
    case ["-s", _, "shell", *command]:
        shell(shlex.split(" ".join(command)))
    case _:
        sys.exit("adb: unknown command")
