rule_files: [alerts.yml]
tests:
  - name: a healthy stack, with a burst, a retry and old dead letters
    interval: 1m
    input_series:
      - {series: 'pricetide_stage_lag_records{stage="match",partition="0"}', values: 0x20 40000x2 0x8}
      - {series: 'pricetide_stage_retries_total{stage="match"}', values: 0+1x30}
      - {series: 'pricetide_stage_records_total{stage="match"}', values: 0+50x30}
      - {series: 'pricetide_stage_dead_letters_total{stage="match"}', values: 3x30}
      - {series: 'pricetide_fetch_overdue_seconds{store="shop.example"}', values: 120x30}
      - {series: 'pricetide_stalled{role="dedup"}', values: 0x10 1x2 0x17}
      - {series: pricetide_fetch_checks_in_flight, values: 0x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: everything wrong
    interval: 1m
    input_series:
      - {series: 'pricetide_stage_lag_records{stage="match",partition="0"}', values: 6000x30}
      - {series: 'pricetide_stage_lag_records{stage="match",partition="1"}', values: 6000x30}
      - {series: 'pricetide_stage_retries_total{stage="history"}', values: 0+9x30}
      - {series: 'pricetide_stage_records_total{stage="history"}', values: 70x30}
      - {series: 'pricetide_stage_dead_letters_total{stage="dedup"}', values: 0x9 1x20}
      - {series: 'pricetide_stalled{role="dedup"}', values: 0x10 1x20}
      - {series: 'pricetide_store_paused{store="broken.example"}', values: 1x30}
      - {series: 'pricetide_fetch_overdue_seconds{store="slow.example"}', values: 60+60x30}
    promql_expr_test:
      - expr: sum by (alertname, stage, store, role) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="PricetideStageLag",stage="match"}', value: 1}
          - {labels: '{alertname="PricetideStageStuck",stage="history"}', value: 1}
          - {labels: '{alertname="PricetideStageStalled",role="dedup"}', value: 1}
          - {labels: '{alertname="PricetideDeadLetters",stage="dedup"}', value: 1}
          - {labels: '{alertname="PricetideStorePaused",store="broken.example"}', value: 1}
          - {labels: '{alertname="PricetideChecksOverdue",store="slow.example"}', value: 1}
          - {labels: '{alertname="PricetideNotFetching"}', value: 1}
