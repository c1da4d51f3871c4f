/** What the airline's own systems know, and the one way to change them. */

import { z } from 'zod';

export const Cabin = z.enum(['basic_economy', 'economy', 'business']);
export const FlightType = z.enum(['one_way', 'round_trip']);
export const Insurance = z.enum(['yes', 'no']);
export const Passenger = z.looseObject({ first_name: z.string(), last_name: z.string(), dob: z.string() });
/** Models add a flight's airports unasked, which does no harm. */
export const Flight = z.looseObject({ flight_number: z.string(), date: z.string() });
export const Leg = z.object({ flight_number: z.string(), origin: z.string(), destination: z.string() });

export const User = z.object({ user_id: z.string(), membership: z.enum(['regular', 'silver', 'gold']) });
export type User = z.infer<typeof User>;

export const Reservation = z.object({
  reservation_id: z.string(),
  origin: z.string(),
  destination: z.string(),
  flight_type: FlightType,
  cabin: Cabin,
  flights: z.array(z.object({ flight_number: z.string(), date: z.string(), status: z.string() })),
  passengers: z.array(Passenger),
  created_at: z.iso.datetime({ local: true }),
  total_baggages: z.int(),
  insurance: Insurance,
});
export type Reservation = z.infer<typeof Reservation>;

export const Facts = z.object({
  user: User,
  reservation: Reservation.nullish(),
  reservations: z.array(Reservation).optional(),
  new_flights: z.array(Leg).optional(),
});
export type Facts = z.infer<typeof Facts>;

export const Subject = z.object({ reservation_id: z.string().optional(), user_id: z.string().optional() });

/** What a call is about: a reservation, or else a customer. */
export const subjectOf = ({ reservation_id, user_id }: z.infer<typeof Subject>): string =>
  reservation_id === undefined ? `user:${user_id}` : `reservation:${reservation_id}`;

export interface Airline {
  factsOn(subject: string): Facts;
  /** Returns a confirmation number. */
  change(subject: string, tool: string, values: unknown): string;
}
