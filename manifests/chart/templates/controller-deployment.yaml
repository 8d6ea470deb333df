{{- $account := include "braid.name" . }}
{{- $name := print $account "-controller" }}
{{- $overrides := .Values.controller | default dict }}
{{- $replicas := dig "replicas" .Values.replicas $overrides }}
{{- $args := list }}
{{- with .Values.aws.eksClusterName }}{{ $args = list (print "--eks-cluster-name=" .) }}{{ end }}
{{- $resources := dig "resources" .Values.resources $overrides -}}
# The controller's elected leader writes the load balancers. Unless it is given --tls-cert, which it does not read, the
# controller also issues the webhook's certificate.
{{ include "braid.deployment" (dict "root" . "name" $name "role" "controller" "serviceAccount" $account "replicas" $replicas "resources" $resources "healthPort" 8080 "args" $args) }}
          {{- with .Values.aws.region }}
          env:
            - { name: AWS_REGION, value: {{ . }} }
          {{- end }}
          {{- with .Values.envConfigMap }}
          envFrom:
            - configMapRef: { name: {{ quote . }} }
          {{- end }}
          ports:
            - { name: health, containerPort: 8080 }
---
{{ include "braid.disruptionBudget" (dict "root" . "name" $name) }}
