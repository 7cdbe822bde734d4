# What only a Mac can show. The report of `pomona doctor --try-writes` is kept as an artifact.
name: Mac

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  first-run:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6

      - name: Install as the README says
        run: |
          uv tool install --python 3.12 .
          uv tool dir --bin >> "$GITHUB_PATH"
          echo "POMONA_DATA_DIR=$RUNNER_TEMP/pomona" >> "$GITHUB_ENV"
          mkdir reports

      - name: Demo
        run: make demo

      - name: Doctor
        run: pomona doctor --report | tee reports/doctor.json

      # Safari is the one app of ours that the runners may script.
      - name: osascript, the prelude, Safari's tabs and the LaunchAgent
        if: ${{ !cancelled() }}
        timeout-minutes: 10
        run: |
          python3 -m http.server --bind 127.0.0.1 --directory docs 8765 >/dev/null 2>&1 &
          curl --silent --fail --retry 30 --retry-delay 1 --retry-all-errors --output /dev/null http://127.0.0.1:8765/
          open -a Safari http://127.0.0.1:8765/
          for _ in $(seq 30); do
            pomona call apple_safari_list_tabs '{"enrich": false}' > reports/tabs.json || true
            grep -q :8765 reports/tabs.json && break
            sleep 2
          done
          echo y | pomona doctor --try-writes --surfaces safari || true
          cp "$POMONA_DATA_DIR/logs/try-writes.json" reports/system.json
          jq -e 'any(.items[]; .url | contains(":8765"))' reports/tabs.json
          # A check that was skipped counts as failed here.
          jq -e '.checks | [.osascript.prelude, .safari.apple_safari_list_tabs, .service.LaunchAgent] | all(. == "ok")' \
            reports/system.json

      # The runners grant no Automation for these apps, and perhaps no Full Disk Access. Their SIP is off, so the job
      # can add the rows for Automation, modelled on those that the image has for Safari.
      - name: Allow Automation of the four apps
        if: ${{ !cancelled() }}
        continue-on-error: true
        run: |
          for app in com.apple.Notes com.apple.reminders com.apple.iCal com.apple.AddressBook; do
            sqlite3 "$HOME/Library/Application Support/com.apple.TCC/TCC.db" "
              CREATE TEMP TABLE copied AS SELECT * FROM access
                WHERE service = 'kTCCServiceAppleEvents' AND indirect_object_identifier = 'com.apple.Safari';
              UPDATE copied SET indirect_object_identifier = '$app', indirect_object_code_identity = NULL;
              INSERT OR IGNORE INTO access SELECT * FROM copied;"
          done

      - name: Create, read back, edit and undo (allowed to fail)
        if: ${{ !cancelled() }}
        continue-on-error: true
        timeout-minutes: 20
        run: |
          rm -f "$POMONA_DATA_DIR/logs/try-writes.json"
          echo y | pomona doctor --try-writes --surfaces notes,reminders,calendar,contacts | tee -a "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: reports-${{ matrix.os }}
          path: |
            reports
            ${{ runner.temp }}/pomona/logs
