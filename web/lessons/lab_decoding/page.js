import { exercisePage } from "lab/exercise/page.js";
import draw from "lessons/lab_decoding/decoding_example.js";

export default exercisePage(draw);
