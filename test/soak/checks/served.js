// What a load balancer does with requests, in one shape for both targets:
// `{rules, answer(request)}`, where an answer is a list of `{backend, addresses}` and a backend may be '404' or '503'.
import { evaluate } from '../../aws/evaluate.js';
import { OUTPUT_NAMESPACE } from '../estate.js';
import { routesOf, winnersOf } from './routes.js';

const withoutPort = (source) => source?.replace(/:80$/, '');
export const albsOf = (balancers, group) => balancers.filter(({ tags }) => tags['ingressbraid.io/group'] === group);
export const albOf = (balancers, group) => albsOf(balancers, group)[0];
export const addressShownBy = (fragment) => fragment?.status?.loadBalancer?.ingress?.[0].hostname;

/** From the emulator's snapshot of it. */
export function servedByAlb(balancer) {
  if (!balancer) return undefined;
  return {
    rules: balancer.listeners.flatMap(({ rules }) => rules).length,
    answer(request) {
      const { type, status, targetGroups } = evaluate(balancer, request);
      if (type !== 'forward') return [{ backend: String(status ?? type) }];
      return targetGroups
        .filter(({ weight }) => weight > 0)
        .map(({ tags, targets }) => ({
          backend: withoutPort(tags['ingressbraid.io/service']),
          addresses: targets.filter(({ state }) => state !== 'draining').map(({ id }) => id),
        }));
    },
  };
}

/** As a controller that follows the Ingress specification would serve it, through the bridges. */
export function servedByIngress(store, group) {
  const merged = store.ingresses.get(`${OUTPUT_NAMESPACE}/${group}`);
  if (!merged) return undefined;
  const routes = routesOf(merged).filter(({ host }) => !host.endsWith('.invalid'));
  return {
    rules: routes.length,
    answer(request) {
      const [route] = winnersOf(routes, request);
      if (!route) return [{ backend: '404' }];
      const bridge = store.services.get(route.backend);
      if (!bridge) return [{ backend: 'a bridge that does not exist' }];
      const source = withoutPort(bridge.metadata.annotations['ingressbraid.io/source']);
      return [{ backend: source ?? '503', addresses: store.addressesOf(route.backend) }];
    },
  };
}
