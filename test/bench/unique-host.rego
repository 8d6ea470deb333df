# Refuses an Ingress with a host that another namespace has. The data is laid out as Gatekeeper caches it.
package uniquehost

wanted := {rule.host | some rule in input.spec.rules}

refusals contains sprintf("%s belongs to %s/%s", [host, namespace, name]) if {
	host := data.inventory.namespace[namespace]["networking.k8s.io/v1"].Ingress[name].spec.rules[_].host
	host in wanted
	namespace != input.metadata.namespace
}
