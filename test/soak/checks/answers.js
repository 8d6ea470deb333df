// Whether single requests to an ALB get an answer that is allowed.
import { evaluate } from '../../aws/evaluate.js';
import { addressShownBy, servedByAlb } from './served.js';

export const labelled = (check, group, wrong) =>
  wrong.map((text) => `${check}: ${group ? `in ${group}, ` : ''}${text}`);

/** The ALB to which external-dns would send the hosts of the Ingress `id`. */
export const albInDns = (balancers, store, id) =>
  balancers.find(({ dnsName }) => dnsName === addressShownBy(store.ingresses.get(id)));

/** Lists each answer that is not in `allowed`, which has statuses and backends. A request comes from the internet by default. */
export function misdirected(balancer, request, allowed) {
  const { port = 80, host, path = '/' } = request;
  const answers = servedByAlb(balancer)?.answer(request) ?? [{ backend: 'no load balancer' }];
  return (answers.length > 0 ? answers : [{ backend: 'no target group' }])
    .filter(({ backend }) => !allowed.includes(backend))
    .map(({ backend }) => `${host}:${port}${path} went to ${backend}, not ${allowed.join(' or ')}`);
}

/** The share of the requests that each owner gets. `ownerOf` gives the owner of a target's address. */
export function sharesOf(balancer, request, ownerOf) {
  const { targetGroups = [] } = balancer ? evaluate(balancer, request) : {};
  const total = targetGroups.reduce((sum, { weight }) => sum + weight, 0);
  const shares = new Map();
  for (const { weight, serving } of targetGroups.filter((each) => each.serving.length > 0)) {
    const owner = ownerOf(serving[0].id);
    shares.set(owner, (shares.get(owner) ?? 0) + weight / total);
  }
  return shares;
}
