// Starts a match and goes to its page.

import { request } from "../page.js";
import { confirmed } from "./slips.js";

const NO_ROOM = 409;

/** Resolves to false if another match would have to end for it, and the person keeps that one. */
export async function begin(path, wanted = {}) {
  try {
    location.assign(`/match/${(await request(path, wanted)).key}`);
    return true;
  } catch (error) {
    if (error.status !== NO_ROOM) throw error;
    return (await confirmed(error.message, "End it, and play", "Keep it")) && begin(path, { ...wanted, make_room: true });
  }
}
