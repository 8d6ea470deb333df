{{/* The arguments of `braid serve` that both roles get, as a JSON array. */}}
{{- define "braid.args" -}}
{{- $args := list (print "--cluster-name=" (.Values.clusterName | default "unnamed")) (print "--instance=" .Values.instance) (print "--namespace=" .Release.Namespace) }}
{{- range include "braid.classes" . | fromJsonArray }}
{{- $args = append $args (print "--class=" .) }}
{{- end }}
{{- if .Values.admissionOnly }}
{{- $args = append $args "--admission-only" }}
{{- end }}
{{- range .Values.watchNamespaces }}
{{- $args = append $args (print "--watch-namespace=" .) }}
{{- end }}
{{- if include "braid.tlsSecret" . }}
{{- $args = concat $args (list "--tls-cert=/etc/braid/tls/tls.crt" "--tls-key=/etc/braid/tls/tls.key") }}
{{- end }}
{{- concat $args (.Values.extraArgs | default list) | toJson }}
{{- end }}

{{/*
What the two Deployments have in common. It ends inside the container, to which the caller adds its env and ports.
It takes a dict of root (the chart's context), name, role, serviceAccount, replicas, resources, healthPort, args (the role's
own arguments) and hostNetwork.
*/}}
{{- define "braid.deployment" -}}
{{- $values := .root.Values -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .name }}
  namespace: {{ quote .root.Release.Namespace }}
  labels:
    app.kubernetes.io/name: {{ .name }}
spec:
  replicas: {{ .replicas }}
  strategy:
    {{- if .hostNetwork }}
    # Two Pods cannot have one port of a node, and there may be no spare node.
    rollingUpdate: { maxUnavailable: 1, maxSurge: 1 }
    {{- else }}
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
    {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {{ .name }}
        app.kubernetes.io/component: {{ .role }}
        app.kubernetes.io/part-of: {{ include "braid.name" .root }}
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '{{ .healthPort }}'
        prometheus.io/path: /metrics
    spec:
      serviceAccountName: {{ .serviceAccount }}
      {{- if .hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      {{- with $values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- with $values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with $values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      {{- with $values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      # A preference, so that a cluster with one node or zone still runs every replica.
      topologySpreadConstraints:
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: {{ $.name }}
          matchLabelKeys: [pod-template-hash]
        {{- end }}
      containers:
        - name: braid
          # No image is published. Build the Dockerfile, push it to your registry, and name it in both Deployments.
          image: {{ printf "%s:%s%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) ($values.image.digest | empty | ternary "" (print "@" $values.image.digest)) | quote }}
          args:
            - serve
            - --role={{ .role }}
            {{- concat .args (include "braid.args" .root | fromJsonArray) | toYaml | nindent 12 }}
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml .resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
{{- end }}

{{/* It takes a dict of root (the chart's context) and name (the Deployment's). */}}
{{- define "braid.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .name }}
  namespace: {{ quote .root.Release.Namespace }}
spec:
  maxUnavailable: 1
  # A replica that is not ready does no work, and must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .name }}
{{- end }}
