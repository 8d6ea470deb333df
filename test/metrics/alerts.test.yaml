rule_files: [../../manifests/monitoring/alerts.yaml]
tests:
  # One replica leads for ten minutes, and then none does.
  - interval: 1m
    input_series:
      - { series: 'braid_leader{install="braid",instance="a"}', values: 1+0x10 0+0x20 }
      - { series: 'braid_leader{install="braid",instance="b"}', values: 0+0x31 }
    alert_rule_test:
      - { eval_time: 13m, alertname: BraidNoLeader }
      - eval_time: 20m
        alertname: BraidNoLeader
        exp_alerts:
          - exp_labels: { install: braid, severity: critical }
            exp_annotations: { summary: No replica of braid leads. Routes and targets are not updated. }
  # Refusals are no failure. From minute 30, half of the reviews get no verdict.
  - interval: 1m
    input_series:
      - series: braid_review_duration_seconds_count{install="braid",webhook="validate",outcome="refused"}
        values: 0+5x60
      - series: braid_review_duration_seconds_count{install="braid",webhook="validate",outcome="try_again"}
        values: 0+0x30 5+5x30
    alert_rule_test:
      - { eval_time: 29m, alertname: BraidReviewsFailing }
      - eval_time: 55m
        alertname: BraidReviewsFailing
        exp_alerts:
          - exp_labels: { install: braid, severity: critical }
            exp_annotations: { summary: Over 5% of the reviews of braid get no verdict. }
  # A backend is down for two minutes, and later for good.
  - interval: 1m
    input_series:
      - series: braid_fragments_backend_down{install="braid",group="public",tenant_namespace="shop",reason="NoEndpoints"}
        values: 1 1 stale _x7 1+0x10
    alert_rule_test:
      - { eval_time: 9m, alertname: BraidBackendDown }
      - eval_time: 17m
        alertname: BraidBackendDown
        exp_alerts:
          - exp_labels: { install: braid, group: public, tenant_namespace: shop, reason: NoEndpoints, severity: info }
            exp_annotations:
              summary: Namespace shop has routes in group public that cannot answer (NoEndpoints). Run braid why.
  # The certificate comes within a week of its end at minute 20.
  - interval: 1m
    input_series:
      - { series: 'braid_certificate_expiry_timestamp_seconds{install="braid"}', values: 606000+0x40 }
    alert_rule_test:
      - { eval_time: 19m, alertname: BraidCertificateExpiring }
      - eval_time: 40m
        alertname: BraidCertificateExpiring
        exp_alerts:
          - exp_labels: { install: braid, severity: critical }
            exp_annotations: { summary: The webhook certificate of braid ends within a week. }
  # The validating configuration is deleted at minute 6.
  - interval: 1m
    input_series:
      - { series: 'braid_webhook_configured{install="braid",webhook="validate"}', values: 1+0x5 0+0x10 }
      - { series: 'braid_webhook_configured{install="braid",webhook="mutate"}', values: 1+0x16 }
    alert_rule_test:
      - { eval_time: 7m, alertname: BraidWebhookMissing }
      - eval_time: 9m
        alertname: BraidWebhookMissing
        exp_alerts:
          - exp_labels: { install: braid, webhook: validate, severity: critical }
            exp_annotations:
              { summary: The validate webhook of braid is not configured. Ingresses are stored without it. }
  # At minute 41, Braid corrects one group, and a new replica corrects another before its first scrape.
  - interval: 1m
    input_series:
      - { series: 'braid_drift_corrections_total{install="braid",group="public"}', values: 0+0x40 1+0x40 }
      - { series: 'braid_drift_corrections_total{install="braid",group="office"}', values: _x41 2+0x40 }
      - { series: 'braid_drift_corrections_total{install="braid",group="quiet"}', values: 0+0x81 }
    alert_rule_test:
      - { eval_time: 39m, alertname: BraidDriftCorrected }
      - eval_time: 43m
        alertname: BraidDriftCorrected
        exp_alerts:
          - exp_labels: { install: braid, group: public, severity: warning }
            exp_annotations:
              summary: Somebody else changed the load balancer of group public, and Braid undid it. Read the Events of the group.
          - exp_labels: { install: braid, group: office, severity: warning }
            exp_annotations:
              summary: Somebody else changed the load balancer of group office, and Braid undid it. Read the Events of the group.
      - { eval_time: 75m, alertname: BraidDriftCorrected }
