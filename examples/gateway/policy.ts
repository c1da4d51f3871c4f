import { homedir } from 'node:os';
import { isAbsolute, join, normalize, sep } from 'node:path';
import type { GatewayLimits, GatewayPolicy } from 'countersign/worker';

const SCRATCH = join(homedir(), 'documents', 'scratch') + sep;

const policy: GatewayPolicy = ({ tool, arguments: { path } }) => {
  if (tool === 'move_file') return { refuse: 'Write a copy instead.' };
  const isScratch = typeof path === 'string' && isAbsolute(path) && normalize(path).startsWith(SCRATCH);
  return isScratch ? 'auto' : { approvers: ['group:editors'] };
};
export default policy;

export const limits: GatewayLimits = { unasked: { max: 100, per: '1 hour', only: 'auto' } };
