import { exercisePage } from "lab/exercise/page.js";
import draw from "lessons/lab_speculation/speculation_example.js";

export default exercisePage(draw);
