import { exercisePage } from "lab/exercise/page.js";
import draw from "lessons/lab_attention/attention_example.js";

export default exercisePage(draw);
