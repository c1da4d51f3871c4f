/** The airline's policy. Each rule returns what is wrong, in words that the agent can act on, or else false. */

import type { z } from 'zod';
import type { Cabin, Flight, Leg, Reservation, User } from './airline.js';

type Fault = string | false;
type Flights = z.infer<typeof Flight>[];

/** The example's clock stands still, in the zone of `created_at`. */
const NOW_MS = Date.parse('2024-05-15T15:00:00Z');
const DAY_MS = 24 * 60 * 60_000;

const FREE_BAGS = {
  regular: { basic_economy: 0, economy: 1, business: 2 },
  silver: { basic_economy: 1, economy: 2, business: 3 },
  gold: { basic_economy: 2, economy: 3, business: 3 },
};
const MOST_PAYMENTS = { certificate: 1, credit_card: 1, gift_card: 3 };
const COMPENSATION = { cancelled: 100, delayed: 50 };

const hasFlight = ({ flights }: Reservation, ...statuses: string[]): boolean =>
  flights.some(({ status }) => statuses.includes(status));

export const alreadyFlown = (reservation: Reservation): Fault =>
  hasFlight(reservation, 'landed', 'flying') && 'Part of the trip has been flown.';

export function notCancellable(reservation: Reservation): Fault {
  const { created_at, cabin, insurance } = reservation;
  const isRecent = NOW_MS - Date.parse(created_at.replace(/Z?$/, 'Z')) <= DAY_MS;
  const isAllowed = isRecent || hasFlight(reservation, 'cancelled') || cabin === 'business' || insurance === 'yes';
  return !isAllowed && 'It is over a day old, uninsured and not in business, and no flight of it is cancelled.';
}

const itinerary = (flights: Flights): string => JSON.stringify(flights.map((one) => [one.flight_number, one.date]));

export const flightsDiffer = (reservation: Reservation, flights: Flights): boolean =>
  itinerary(reservation.flights) !== itinerary(flights);

export function routeChanged({ origin, destination, flight_type }: Reservation, legs: z.infer<typeof Leg>[]): Fault {
  const end = flight_type === 'round_trip' ? origin : destination;
  const isKept =
    legs[0]?.origin === origin &&
    legs.some((leg) => leg.destination === destination) &&
    legs.at(-1)?.destination === end;
  return !isKept && `The flights must start at ${origin}, reach ${destination} and end at ${end}.`;
}

export function bagsMiscounted(
  { membership }: User,
  { cabin, passengers }: { cabin: z.infer<typeof Cabin>; passengers: unknown[] },
  bags: { total_baggages: number; nonfree_baggages: number },
): Fault {
  const free = FREE_BAGS[membership][cabin] * passengers.length;
  const paid = Math.max(0, bags.total_baggages - free);
  return bags.nonfree_baggages !== paid && `The allowance is ${free}, so nonfree_baggages must be ${paid}.`;
}

export const tooManyPayments = (payments: { payment_id: string }[]): Fault =>
  Object.entries(MOST_PAYMENTS).some(
    ([kind, most]) => payments.filter(({ payment_id }) => payment_id.startsWith(kind)).length > most,
  ) && 'A booking takes at most one certificate, one credit card and three gift cards.';

export function certificateNotOwed({ membership }: User, reservations: Reservation[], amount: number): Fault {
  const owed = reservations
    .filter(({ insurance, cabin }) => membership !== 'regular' || insurance === 'yes' || cabin === 'business')
    .flatMap((reservation) =>
      Object.entries(COMPENSATION).flatMap(([status, each]) =>
        hasFlight(reservation, status) ? each * reservation.passengers.length : [],
      ),
    );
  return !owed.includes(amount) && `No reservation justifies ${amount}.`;
}
