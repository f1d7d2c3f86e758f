// Shows the reel that comes with a page.

import { $ } from "../elements.js";
import { showReel } from "./viewer.js";

showReel(JSON.parse($("reel").textContent), { entrant: $("reel").dataset.entrant });
