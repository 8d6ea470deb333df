{{- $name := include "braid.name" . }}
{{- /* An upgrade with --reuse-values has none of these. */}}
{{- $webhook := .Values.webhook | default dict }}
{{- $port := dig "port" 9443 $webhook | int }}
{{- $healthPort := dig "healthPort" 8080 $webhook | int }}
{{- $args := list }}
{{- if ne $port 9443 }}{{ $args = append $args (print "--port=" $port) }}{{ end }}
{{- if ne $healthPort 8080 }}{{ $args = append $args (print "--health-port=" $healthPort) }}{{ end -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
spec:
  selector:
    app.kubernetes.io/name: {{ $name }}
  ports:
    - { name: webhook, port: 9443, targetPort: webhook }
---
{{- /* A Deployment's selector is immutable, so the controller's Pods must differ in app.kubernetes.io/name itself. */}}
# The webhook answers admission reviews. It has no AWS credentials.
{{ include "braid.deployment" (dict "root" . "name" $name "role" "webhook" "serviceAccount" (print $name "-webhook") "replicas" .Values.replicas "resources" .Values.resources "healthPort" $healthPort "args" $args "hostNetwork" $webhook.hostNetwork) }}
          {{- $variables := regexFindAll "\\$\\([A-Za-z_][-\\w.]*\\)" (include "braid.args" .) -1 | uniq }}
          {{- if and .Values.envConfigMap $variables }}
          # Only the variables that the arguments name, so that no AWS setting reaches the webhook.
          env:
            {{- range $variables }}
            {{- $key := . | trimPrefix "$(" | trimSuffix ")" | quote }}
            - name: {{ $key }}
              valueFrom:
                configMapKeyRef: { name: {{ quote $.Values.envConfigMap }}, key: {{ $key }} }
            {{- end }}
          {{- end }}
          ports:
            - { name: webhook, containerPort: {{ $port }} }
            - { name: health, containerPort: {{ $healthPort }} }
          lifecycle:
            # The API server goes on dialling a Pod for a moment after it has left the Service.
            preStop:
              sleep: { seconds: 5 }
          {{- with include "braid.tlsSecret" . }}
          volumeMounts:
            - { name: tls, mountPath: /etc/braid/tls, readOnly: true }
      volumes:
        - { name: tls, secret: { secretName: {{ quote . }} } }
          {{- end }}
---
{{ include "braid.disruptionBudget" (dict "root" . "name" $name) }}
