import { exercisePage } from "lab/exercise/page.js";
import draw from "lessons/lab_scheduler/scheduler_example.js";

export default exercisePage(draw);
