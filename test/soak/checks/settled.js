// How one group must stand once all is calm. Each gives a list of what is wrong.
import { REQUESTS } from '../estate.js';
import { matchOf, winnersOf } from './routes.js';

const describe = ({ backend, addresses = [] }) => `${backend} [${addresses.toSorted().join(' ')}]`;

/** Against a merge made here from the stored fragments. No two of them conflict, so every route is to be served. */
export function differences(store, group, served) {
  if (!served) return ['there is no load balancer'];
  const routes = store.routesIn(group);
  const destinationOf = ({ backend }) =>
    store.services.has(backend) ? { backend, addresses: store.addressesOf(backend) } : { backend: '503' };
  const wrong = REQUESTS.flatMap((request) => {
    const winners = winnersOf(routes, request).map(destinationOf);
    const wanted = (winners.length > 0 ? winners : [{ backend: '404' }]).map(describe);
    const got = served.answer(request).map(describe).join(' and ');
    return wanted.includes(got) ? [] : `${request.host}${request.path} goes to ${got}, not ${wanted.join(' or ')}`;
  });
  const matches = new Set(routes.map(matchOf)).size;
  return served.rules === matches ? wrong : [...wrong, `there are ${served.rules} rules for ${matches} routes`];
}

/** What the group and its fragments say of themselves. Only a missing Service is a reason for a problem. */
export function misreports(store, group, address) {
  const { status } = store.groups.get(group) ?? {};
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  const fragments = store.fragmentsIn(group);
  const wrong = fragments.flatMap(({ metadata: { namespace, name, annotations }, spec, status: own }) => {
    const services = spec.rules.flatMap(({ http }) => http.paths.map(({ backend }) => backend.service.name));
    if (services.some((service) => !store.services.has(`${namespace}/${service}`))) return [];
    const [shown, problem] = [own?.loadBalancer?.ingress?.[0].hostname, annotations['ingressbraid.io/problem']];
    if (problem) return `${namespace}/${name} has the problem ${problem}`;
    return shown === address ? [] : `${namespace}/${name} has the address ${shown}, not ${address}`;
  });
  if (ready?.status !== 'True') wrong.push(`the group is not ready: ${ready?.message}`);
  if (status?.fragments !== fragments.length) {
    wrong.push(`the group counts ${status?.fragments} fragments, not ${fragments.length}`);
  }
  return wrong;
}
