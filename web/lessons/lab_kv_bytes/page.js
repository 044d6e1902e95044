import { exercisePage } from "lab/exercise/page.js";
import draw from "lessons/lab_kv_bytes/kv_example.js";

export default exercisePage(draw);
