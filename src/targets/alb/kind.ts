import type { TargetKind } from '../kind.ts';
import { ALB_FLAGS } from './flags.ts';
import { gatePatch } from './gates/inject.ts';
import { albProfile } from './profile.ts';
import { type AlbSettings, IMMUTABLE_FIELDS, albSettings } from './settings.ts';

/** The target of a group that sets `spec.alb`: one AWS Application Load Balancer. */
export const albKind: TargetKind<'alb', AlbSettings> = {
  key: 'alb',
  settings: albSettings.describe('Merge the group into one AWS Application Load Balancer.'),
  immutableFields: IMMUTABLE_FIELDS,
  specRules: [
    {
      // The members of a shared ALB order their rules by precedence alone.
      rule: "!has(self.dialect) || self.dialect != 'nginx' || !has(self.alb) || !has(self.alb.shared)",
      message: 'dialect cannot be nginx with alb.shared',
      holds: ({ dialect, alb }) => dialect !== 'nginx' || alb?.shared === undefined,
    },
  ],
  flags: ALB_FLAGS,
  profile: albProfile,
  patchPod: ({ cluster, instance, namespace, pod }) => gatePatch(cluster, instance, namespace, pod),
  load: async () => (await import('./start.io.ts')).startAlbTarget,
};
