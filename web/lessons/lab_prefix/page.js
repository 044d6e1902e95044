import { exercisePage } from "lab/exercise/page.js";
import draw from "lessons/lab_prefix/prefix_example.js";

export default exercisePage(draw);
