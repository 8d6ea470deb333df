import { hash } from 'node:crypto';

/** A short name for any text, safe in tags, labels and DNS names. Stored, so its form is fixed. */
export const digest = (text: string, length = 20): string => hash('sha256', text).slice(0, length);

/** Names a match wherever tenants' text does not fit. */
export const routeId = ({ key }: { key: string }): string => digest(key);
