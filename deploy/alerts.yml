# Prometheus alert rules. Scrape /metrics of every pricetide process.
groups:
  - name: pricetide
    rules:
      - alert: PricetideStageLag
        expr: sum by (stage) (pricetide_stage_lag_records) > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} is {{ $value }} records behind"
          action: Run more processes in that role, up to the number of partitions.

      # A stage that cannot finish a batch reads no further, so its lag stands still.
      - alert: PricetideStageStuck
        expr: |
          sum by (stage) (increase(pricetide_stage_retries_total[5m])) > 0
          unless sum by (stage) (increase(pricetide_stage_records_total[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} keeps failing"
          action: Its log names the server that does not answer.

      # A stalled stage is restarted by its own process, so this fires only if that has not helped.
      - alert: PricetideStageStalled
        expr: max by (role) (pricetide_stalled) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.role }} has work and makes no progress"
          action: Run pricetide doctor, which says what to do.

      - alert: PricetideDeadLetters
        expr: sum by (stage) (increase(pricetide_stage_dead_letters_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} could not use some records"
          action: Read them with pricetide tail dead-letters.

      - alert: PricetideStorePaused
        expr: max by (store) (pricetide_store_paused) == 1
        labels: {severity: warning}
        annotations:
          summary: "Alerts for {{ $labels.store }} are paused"
          action: See the evidence with pricetide store list.

      - alert: PricetideChecksOverdue
        expr: max by (store) (pricetide_fetch_overdue_seconds) > 900
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Checks at {{ $labels.store }} are {{ $value | humanizeDuration }} late"
          action: See its budget and back-off with pricetide store list.

      # The fetch role is what reports overdue checks.
      - alert: PricetideNotFetching
        expr: absent(pricetide_fetch_checks_in_flight)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No process in the fetch role is being scraped
          action: Start one, and give it a listen address.
