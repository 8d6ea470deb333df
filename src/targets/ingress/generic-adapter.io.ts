// The adapter of the profile `generic`. It reads the IngressClass to learn which controller will serve the Ingress.
import * as z from 'zod';
import { INGRESS_CLASSES } from '../../kube/resources.ts';
import type { ControllerAdapter } from './adapter.io.ts';
import { STANDARD_NEEDS, TRAEFIK_NEEDS } from './controller-needs.ts';
import { knownController } from './ignored-guards.ts';
import { settingsOf } from './settings.ts';

const TRAEFIK_CONTROLLER = 'traefik.io/ingress-controller';

const classSchema = z.object({ spec: z.object({ controller: z.string() }) }).optional();

export const GENERIC_ADAPTER: ControllerAdapter = {
  resources: [],
  async prepare({ client, signal }, { group }) {
    const { className } = settingsOf(group);
    const found = classSchema.parse(await client.get(INGRESS_CLASSES, { name: className }, { signal }));
    // Traefik's chart names its class `traefik`. Assuming that before the class exists makes the Ingress right from the
    // start.
    const name = found?.spec.controller ?? (className === 'traefik' ? TRAEFIK_CONTROLLER : '');
    return {
      ...(name === TRAEFIK_CONTROLLER ? TRAEFIK_NEEDS : STANDARD_NEEDS),
      knownController: knownController(name),
    };
  },
};
