{{- /* Mistakes that span several values. */}}
{{- if not (or .Values.clusterName .Values.admissionOnly) }}
{{- fail "set clusterName, which marks what Braid creates in AWS, or admissionOnly=true" }}
{{- end }}
{{- with .Values.certificate }}
{{- if and (eq .mode "secret") (not .secretName) }}
{{- fail "certificate.mode=secret needs certificate.secretName" }}
{{- end }}
{{- if and (ne .mode "secret") (or .secretName .caBundle) }}
{{- fail "certificate.secretName and certificate.caBundle need certificate.mode=secret" }}
{{- end }}
{{- if and .caBundle (or (contains "PRIVATE KEY" .caBundle) (not (contains "BEGIN CERTIFICATE" .caBundle))) }}
{{- fail "certificate.caBundle must hold PEM certificates, and no key" }}
{{- end }}
{{- end }}
{{- if and (hasPrefix "$" .Values.clusterName) (not .Values.envConfigMap) }}
{{- fail "clusterName=$(CLUSTER_NAME) needs envConfigMap" }}
{{- end }}
{{- if and .Values.admissionOnly (or .Values.outputNamespaces (eq .Values.secretAccess "copy") .Values.aws.irsaRoleArn) }}
{{- fail "admissionOnly builds no load balancer, so leave out outputNamespaces, aws.irsaRoleArn and secretAccess=copy" }}
{{- end }}
{{- /* Without their rights, the controller would stop following the groups that it serves. */}}
{{- if and .Values.admissionOnly (.Capabilities.APIVersions.Has "ingressbraid.io/v1alpha1") }}
{{- $classes := include "braid.classes" . | fromJsonArray }}
{{- range (lookup "ingressbraid.io/v1alpha1" "IngressGroup" "" "").items }}
{{- if and (not .spec.admissionOnly) (has .spec.ingressClassName $classes) }}
{{- fail (printf "admissionOnly would abandon the load balancer of group %s. Delete that group first" .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- range .Values.extraArgs }}
{{- if regexMatch "^--(role|admission-only|cluster-name|instance|namespace|class|watch-namespace|tls-cert|tls-key|port|health-port)(=|$)" . }}
{{- fail (printf "extraArgs cannot hold %s: the chart sets it, so that webhooks and rights agree with it" .) }}
{{- end }}
{{- end }}
{{- if not (kindIs "invalid" .Values.mergedIngresses) }}
{{- fail "outputNamespaces has replaced mergedIngresses. Remove mergedIngresses from your values, or add --set mergedIngresses=null if Helm reuses them. If you have merged Ingresses, name their namespaces: --set 'outputNamespaces={edge}'" }}
{{- end }}
{{- range .Values.outputNamespaces }}
{{- if and (eq . "*") (gt (len $.Values.outputNamespaces) 1) }}
{{- fail "outputNamespaces holds either * or names, not both" }}
{{- end }}
{{- if and (ne . "*") $.Values.watchNamespaces (not (has . $.Values.watchNamespaces)) }}
{{- fail (printf "outputNamespaces holds %s, so watchNamespaces must hold it too" .) }}
{{- end }}
{{- end }}
{{- /* An upgrade that grants no namespace would freeze the merged Ingresses that are being served. */}}
{{- if and .Release.IsUpgrade (not .Values.outputNamespaces) (.Capabilities.APIVersions.Has "ingressbraid.io/v1alpha1") }}
{{- $classes := include "braid.classes" . | fromJsonArray }}
{{- $needed := list }}
{{- range (lookup "ingressbraid.io/v1alpha1" "IngressGroup" "" "").items }}
{{- if and .spec.ingress (has .spec.ingressClassName $classes) }}
{{- $needed = append $needed .spec.ingress.namespace }}
{{- end }}
{{- end }}
{{- if $needed }}
{{- fail (printf "this install has merged Ingresses, and could not write them. Add --set 'outputNamespaces={%s}'" ($needed | uniq | sortAlpha | join ",")) }}
{{- end }}
{{- end }}
