groups:
  - name: braid
    rules:
      - alert: BraidAbsent
        expr: absent(braid_ready == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'No webhook replica of Braid is ready, or none is scraped. Writes of its Ingresses may be failing.'
      - alert: BraidNoLeader
        # Webhook replicas report 0, so this also fires when no controller runs at all.
        expr: max by (install) (braid_leader) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'No replica of {{ $labels.install }} leads. Routes and targets are not updated.'
      - alert: BraidWebhookMissing
        expr: min by (install, webhook) (braid_webhook_configured) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'The {{ $labels.webhook }} webhook of {{ $labels.install }} is not configured. Ingresses are stored without it.'
      - alert: BraidDriftCorrected
        # The second half is for a replica that corrected something before it was first scraped.
        expr: |
          sum by (install, group) (
            increase(braid_drift_corrections_total[30m]) > 0
            or (braid_drift_corrections_total > 0 unless braid_drift_corrections_total offset 30m)
          )
        labels: { severity: warning }
        annotations:
          summary: 'Somebody else changed the load balancer of group {{ $labels.group }}, and Braid undid it. Read the Events of the group.'
      - alert: BraidReviewsFailing
        expr: |
          sum by (install) (rate(braid_review_duration_seconds_count{webhook="validate",outcome=~"try_again|error"}[10m]))
          / sum by (install) (rate(braid_review_duration_seconds_count{webhook="validate"}[10m])) > 0.05
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: 'Over 5% of the reviews of {{ $labels.install }} get no verdict.'
      - alert: BraidReviewsSlow
        expr: histogram_quantile(0.99, sum by (install, le) (rate(braid_review_duration_seconds_bucket[10m]))) > 2.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Reviews of {{ $labels.install }} take over 2.5 seconds.'
      - alert: BraidCacheStale
        expr: braid_cache_lag_seconds > 120
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The {{ $labels.cache }} cache of {{ $labels.instance }} hears nothing from the API server.'
      - alert: BraidBackendDown
        expr: max by (install, group, tenant_namespace, reason) (braid_fragments_backend_down) > 0
        for: 5m
        labels: { severity: info }
        annotations:
          summary: 'Namespace {{ $labels.tenant_namespace }} has routes in group {{ $labels.group }} that cannot answer ({{ $labels.reason }}). Run braid why.'
      - alert: BraidGroupNotReady
        expr: |
          max by (install, group) (braid_group_ready) == 0
          and max by (install, group) (braid_group_fragments) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Group {{ $labels.group }} is not ready. Run braid status.'
      - alert: BraidReconcileFailing
        expr: sum by (install) (rate(braid_reconcile_failures_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.install }} keeps failing to apply changes. Read the log of its leader.'
      - alert: BraidConvergenceSlow
        expr: histogram_quantile(0.9, sum by (install, le) (rate(braid_converge_duration_seconds_bucket[15m]))) > 120
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: 'Changes take {{ $labels.install }} over two minutes to apply.'
      - alert: BraidAwsThrottled
        expr: |
          sum by (install, service) (rate(braid_aws_calls_total{outcome="throttled"}[10m]))
          / sum by (install, service) (rate(braid_aws_calls_total[10m])) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'AWS throttles over 10% of the calls to {{ $labels.service }}. Lower --aws-rate.'
      - alert: BraidCapacityNearlyFull
        expr: max by (install, group, resource) (braid_capacity_used / (braid_capacity_limit > 0)) > 0.9
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Group {{ $labels.group }} uses over 90% of its {{ $labels.resource }}.'
      - alert: BraidQuotaNearlyFull
        expr: max by (install, group, tenant_namespace) (braid_quota_used_ratio) > 0.9
        for: 1h
        labels: { severity: info }
        annotations:
          summary: 'Namespace {{ $labels.tenant_namespace }} uses over 90% of its quota in group {{ $labels.group }}.'
      - alert: BraidCertificateExpiring
        expr: min by (install) (braid_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: 'The webhook certificate of {{ $labels.install }} ends within a week.'
