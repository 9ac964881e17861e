"""`cutlens export apk`"""

from argparse import Namespace

from cutlens.cli.output import say
from cutlens_export.android.apk import build_apk
from cutlens_export.android.runtime import find_runtime
from cutlens_export.android.signing import signing_key
from cutlens_export.android.tools import require_tools
from cutlens_export.recogniser import load_each_task
from cutlens_training.progress import note


def run(arguments: Namespace) -> int:
    load_each_task(arguments.bundles)
    require_tools()
    runtime = find_runtime(arguments.runtime, may_be_missing=arguments.allow_missing_runtime)
    key, out = signing_key(arguments.keystore, arguments.key_alias), arguments.out
    build_apk(arguments.bundles, out, runtime, key)
    say(f"APK: {out} ({out.stat().st_size / 1e6:.1f} MB, signed with {key.keystore})")
    if runtime:
        note("Next: copy it to the phone and open it, or install it with `adb install -r`")
    else:
        say("It has no model runtime and gives no verdicts: it only shows that the app builds.")
    return 0
