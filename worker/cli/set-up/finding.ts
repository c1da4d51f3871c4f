export interface Finding {
  check: 'connection' | 'search attributes' | 'retention' | 'workers' | 'signing' | 'runs';
  status: 'ok' | 'warn' | 'fail';
  message: string;
}

export type Result = Omit<Finding, 'check'>;
