import type { NetworkInterfaceInfo } from 'node:os';

/** The address that listens on all interfaces. `::` takes IPv4 connections too, but cannot be bound where IPv6 is off. */
export const everyAddress = (interfaces: NodeJS.Dict<Pick<NetworkInterfaceInfo, 'family'>[]>): string =>
  Object.values(interfaces).some((addresses) => addresses?.some(({ family }) => family === 'IPv6')) ? '::' : '0.0.0.0';
