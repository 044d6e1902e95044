import { exercisePage } from "lab/exercise/page.js";
import draw from "lessons/lab_online_softmax/softmax_example.js";

export default exercisePage(draw);
