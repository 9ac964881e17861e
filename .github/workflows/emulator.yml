name: Emulator benchmark

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bench:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Make a practice bundle
        run: make android-tools demo
      - name: Let the emulator use KVM
        run: |
          echo 'KERNEL=="kvm", GROUP="kvm", MODE="0666"' | sudo tee /etc/udev/rules.d/99-kvm.rules
          sudo udevadm control --reload-rules
          sudo udevadm trigger --name-match=kvm
      # The first run under a key stores its times. Change the key to accept slower ones.
      - id: baseline
        uses: actions/cache@v4
        with:
          path: baseline.json
          key: emulator-baseline-api34-1
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: 34
          arch: x86_64
          script: >-
            .venv/bin/cutlens bench android cutlens-demo/practice.cutlens
            ${{ steps.baseline.outputs.cache-hit == 'true' && '--baseline baseline.json' || '--budget-ms 60000' }}
      - if: steps.baseline.outputs.cache-hit != 'true'
        run: cp bench-results/bench-android.json baseline.json
      - if: always() && hashFiles('bench-results/bench-android.md') != ''
        run: cat bench-results/bench-android.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: bench-results
          path: bench-results
