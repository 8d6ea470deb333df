// The nginx dialect against real nginx.
import fc from 'fast-check';
import t from 'tap';
import { matchingCoveredRoutes } from '../../src/cli/route/covered.ts';
import { merge } from '../../src/core/merge/merge.ts';
import { anyHost, anyIngress, assertNoTheft, historiesOf, sometimes } from '../admission-only/no-theft.js';
import { world } from '../admission-only/world.js';
import { askNginx } from '../rig/nginx.js';

t.setTimeout(600_000);
const dir = t.testdir();
const ask = (ingresses, requests) => askNginx(dir, ingresses, requests);
const spec = { dialect: 'nginx' };
const key = (name, value) => ({ [`nginx.ingress.kubernetes.io/${name}`]: value });
const REGEX = [key('use-regex', 'true'), key('rewrite-target', '/x')];

t.test('no admitted change takes a request', async (t) => {
  const annotations = sometimes(
    ...REGEX,
    key('canary', 'true'),
    key('from-to-www-redirect', 'true'),
    key('server-alias', 'z.DOMAIN'),
    key('server-alias', '*.DOMAIN'),
  );
  await assertNoTheft(t, historiesOf(anyIngress({ annotations, hosts: anyHost }), 100), ask, { spec, together: true });
  await assertNoTheft(t, historiesOf(anyIngress({ annotations }), 5), ask, { spec });
});

t.test('braid route names the namespace that nginx picks', async (t) => {
  const histories = historiesOf(
    anyIngress({ annotations: fc.oneof(sometimes(), sometimes(...REGEX)), hosts: anyHost }),
    40,
  );
  const w = world(spec);
  const admitted = histories.flatMap(({ changes }) => changes.filter((change) => w.apply(change) === 'admitted'));
  const stored = new Map(admitted.map((each) => [`${each.metadata.namespace}/${each.metadata.name}`, each]));
  const requests = histories.flatMap((history) => history.requests);
  const { routes } = merge(w.cluster, 'g', new Map()).definition;
  const answers = await ask([...stored.values()], requests);
  const differing = requests.filter((request, at) => {
    const [winner] = matchingCoveredRoutes(w.cluster.groupIndexes().get('g'), routes, {
      ...request,
      method: 'GET',
      headers: [],
      query: [],
    });
    // For a Prefix `/a/`, nginx redirects `/a`, which the oracle's locations do not.
    return winner?.namespace !== answers[at]?.namespace && winner?.written.path !== `${request.path}/`;
  });
  t.strictSame(differing, []);
});
