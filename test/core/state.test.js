// The annotation by which `braid wait` knows that an Ingress is served as it now stands.
import t from 'tap';
import { STATE_ANNOTATION } from '../../src/group/keys.ts';
import { stateValue } from '../../src/sources/ingress/state.ts';
import { statusWrite } from '../../src/sources/ingress/status.ts';
import { ingress } from './world.js';

t.test('a pending version takes the earlier state away, so that a rollback does not pass for served', async (t) => {
  const annotations = { [STATE_ANNOTATION]: stateValue(ingress('a/web', 'x.io/old'), 'Served') };
  const { patch } = statusWrite(ingress('a/web', 'x.io/new', { annotations }), { state: null });
  t.strictSame(patch.metadata.annotations, { [STATE_ANNOTATION]: null });
  t.equal(statusWrite(ingress('a/web', 'x.io/new'), { state: null }), undefined);
});
