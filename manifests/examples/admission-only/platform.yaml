# Braid builds nothing for this group. It only judges the Ingresses that ingress-nginx goes on serving.
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: nginx }
spec:
  admissionOnly: { ingressClassNames: [nginx] }
  dialect: nginx
  enforcement: Warn
  contact: '#platform'
