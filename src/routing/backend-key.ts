// The part of a backend's key that stands for its settings. The key is hashed into the name of the backend's target
// group, so any change to this text replaces target groups.
import { digest } from './digest.ts';
import { type BackendSettings, DEFAULT_BACKEND_SETTINGS } from './route-options.ts';

/**
 * The text that is hashed. These names and their order are stored, whatever `BackendSettings` calls its fields. A new
 * setting must be left out while it has its default. The maps arrive with their keys sorted.
 */
function encode(settings: BackendSettings): string {
  const { healthCheck } = settings;
  return JSON.stringify({
    targetType: settings.targetType,
    nodeLabels: settings.nodeLabels,
    protocol: settings.protocol,
    protocolVersion: settings.protocolVersion,
    healthCheck: {
      port: healthCheck.port,
      protocol: healthCheck.protocol,
      path: healthCheck.path,
      intervalSeconds: healthCheck.intervalSeconds,
      timeoutSeconds: healthCheck.timeoutSeconds,
      healthyThreshold: healthCheck.healthyThreshold,
      unhealthyThreshold: healthCheck.unhealthyThreshold,
      successCodes: healthCheck.successCodes,
    },
    attributes: settings.attributes,
    tags: settings.tags,
  });
}

const DEFAULT_TEXT = encode(DEFAULT_BACKEND_SETTINGS);

/** What follows `namespace/service:port` in `Backend.key`. Empty for the default settings. */
export function backendKeySuffix(settings: BackendSettings): string {
  const text = settings === DEFAULT_BACKEND_SETTINGS ? DEFAULT_TEXT : encode(settings);
  return text === DEFAULT_TEXT ? '' : `#${digest(text, 16)}`;
}
