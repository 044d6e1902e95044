import { exercisePage } from "lab/exercise/page.js";
import draw from "lessons/lab_allocator/allocator_example.js";

export default exercisePage(draw);
